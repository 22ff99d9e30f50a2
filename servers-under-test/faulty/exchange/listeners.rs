//! Who is to be told when the tool list changes.

use std::sync::{Arc, Mutex, Weak};

use serde_json::Value;

use super::peer::{ClientPeer, Out, lock};

#[derive(Default)]
pub(crate) struct Listeners {
    /// The clients that came by `initialize`.
    sessions: Mutex<Vec<Weak<ClientPeer>>>,
    /// The `subscriptions/listen` requests that asked for changes to the tool list.
    subscriptions: Mutex<Vec<Subscription>>,
}

#[derive(Clone)]
pub(crate) struct Subscription {
    pub peer: Arc<ClientPeer>,
    pub id: Value,
    pub out: Out,
}

impl Listeners {
    pub fn add_session(&self, peer: &Arc<ClientPeer>) {
        let mut sessions = lock(&self.sessions);
        // Forgets the clients that have left, and this one if it has been here before.
        sessions.retain(|other| {
            other
                .upgrade()
                .is_some_and(|other| !Arc::ptr_eq(&other, peer))
        });
        sessions.push(Arc::downgrade(peer));
    }

    pub fn sessions(&self) -> Vec<Arc<ClientPeer>> {
        lock(&self.sessions)
            .iter()
            .filter_map(Weak::upgrade)
            .collect()
    }

    pub fn subscribe(&self, subscription: Subscription) {
        lock(&self.subscriptions).push(subscription);
    }

    pub fn unsubscribe(&self, peer: &Arc<ClientPeer>, id: &Value) {
        lock(&self.subscriptions).retain(|open| !(Arc::ptr_eq(&open.peer, peer) && open.id == *id));
    }

    pub fn subscriptions(&self) -> Vec<Subscription> {
        lock(&self.subscriptions).clone()
    }
}
