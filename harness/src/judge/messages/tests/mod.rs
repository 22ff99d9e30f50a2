mod conversation;
mod notifications;
mod over_http;
mod replies;
mod tasks;
