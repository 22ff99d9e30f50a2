//! The stdio transport: one message a line.

use std::sync::Arc;

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::Receiver;

use super::lines::InputLines;
use crate::faulty::exchange::envelope::decode;
use crate::faulty::exchange::peer::{ClientPeer, Frame, Out};
use crate::faulty::exchange::server::FaultyServer;
use crate::faulty::script::{NamedFault, Script};

/// Serves one client and returns the exit status. A scripted crash returns too.
pub(crate) async fn serve(
    script: Script,
    reader: impl AsyncRead + Unpin + Send + 'static,
    writer: impl AsyncWrite + Unpin + Send + 'static,
) -> i32 {
    serve_with(&FaultyServer::new(script), reader, writer).await
}

/// As [`serve`], for a server that may have other clients.
pub(super) async fn serve_with(
    server: &FaultyServer,
    reader: impl AsyncRead + Unpin + Send + 'static,
    writer: impl AsyncWrite + Unpin + Send + 'static,
) -> i32 {
    let (out, frames) = Out::channel();
    let reading = async {
        read(server, reader, &out).await;
        if !server.has(NamedFault::IgnoresEndOfInput) {
            let status = i32::from(server.has(NamedFault::CrashesAtEndOfInput));
            out.send(Frame::Exit(status)).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        status = write(frames, writer) => status,
        status = reading => status,
    }
}

async fn read(server: &FaultyServer, reader: impl AsyncRead + Unpin, out: &Out) {
    if server.has(NamedFault::BannerOnStdout) {
        out.send(Frame::Raw(b"settings loaded\n".to_vec())).await;
    }
    let peer = Arc::new(ClientPeer::default());
    peer.state().stream = Some(out.clone());
    let mut lines = InputLines::new(&server.script, reader);
    let mut in_progress = FuturesUnordered::new();
    loop {
        tokio::select! {
            // Work comes before reading, so that replies keep the order of their requests.
            biased;
            Some(()) = in_progress.next() => {}
            line = lines.next() => match line {
                Ok(Some(line)) if line.trim_ascii().is_empty() => {}
                Ok(Some(line)) => in_progress.push(server.receive(&peer, out, decode(&line))),
                Ok(None) | Err(_) => break,
            },
        }
    }
    peer.close();
    in_progress.collect::<()>().await;
}

async fn write(mut frames: Receiver<Frame>, mut writer: impl AsyncWrite + Unpin) -> i32 {
    while let Some(frame) = frames.recv().await {
        let bytes = match frame {
            Frame::Message(mut line) | Frame::Reply { body: mut line, .. } => {
                line.push(b'\n');
                line
            }
            Frame::Raw(bytes) => bytes,
            Frame::Stream(_) => continue,
            Frame::Exit(status) => return status,
        };
        if writer.write_all(&bytes).await.is_err() || writer.flush().await.is_err() {
            return 1;
        }
    }
    0
}
