//! One message a line, on standard input and output.
//!
//! rmcp's own transport drops a line that is not JSON, and one that is too long unless its `id` comes early. The client
//! then waits for ever.

use std::io::{self, BufRead, BufReader, Read, Write};

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::mpsc;

/// In MiB, for one request.
pub const REQUEST_LIMIT: u64 = 16;

pub struct StandardStreams {
    received: mpsc::Receiver<ClientJsonRpcMessage>,
}

/// What is needed to refuse a message.
#[derive(Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
}

impl StandardStreams {
    pub fn open() -> Self {
        let (sender, received) = mpsc::channel(16);
        std::thread::spawn(move || relay(&mut io::stdin().lock(), &sender));
        Self { received }
    }
}

impl Transport<RoleServer> for StandardStreams {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.received.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');

    let mut output = io::stdout().lock();
    output.write_all(&line).and_then(|()| output.flush())
}

/// Passes each message on, and answers those that cannot be.
fn relay(input: &mut impl BufRead, server: &mpsc::Sender<ClientJsonRpcMessage>) -> io::Result<()> {
    while !input.fill_buf()?.is_empty() {
        let (mut line, mut bytes) = (RestOfLine { input: &mut *input, has_ended: false }, Vec::new());
        line.by_ref().take((REQUEST_LIMIT << 20) + 1).read_to_end(&mut bytes)?;

        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        if bytes.len() as u64 > REQUEST_LIMIT << 20 {
            write(&too_large(text.chain(&mut line)))?;
            io::copy(&mut line, &mut io::sink())?;
        } else if !text.trim_ascii().is_empty() {
            match serde_json::from_slice(text) {
                Ok(message) => server.blocking_send(message).map_err(|_| io::ErrorKind::BrokenPipe)?,
                Err(_) => refusal(text).iter().try_for_each(write)?,
            }
        }
    }
    Ok(())
}

fn too_large(message: impl Read) -> ServerJsonRpcMessage {
    let id = serde_json::from_reader(BufReader::new(message)).ok().and_then(|envelope: Envelope| envelope.id);
    let what = format!(
        "a request may have at most {REQUEST_LIMIT} MiB; send the part of the text that matters, or run the karmap command"
    );
    ServerJsonRpcMessage::error(ErrorData::invalid_request(what, None), id)
}

/// `None` for a notification, which is never answered.
fn refusal(text: &[u8]) -> Option<ServerJsonRpcMessage> {
    if let Err(error) = serde_json::from_slice::<IgnoredAny>(text) {
        return Some(ServerJsonRpcMessage::error(
            ErrorData::parse_error(format!("this is not JSON: {error}"), None),
            None,
        ));
    }

    let id = match serde_json::from_slice(text) {
        Ok(Envelope { id: None, method: Some(_) }) => return None,
        Ok(Envelope { id, .. }) => id,
        Err(_) => None,
    };
    Some(ServerJsonRpcMessage::error(ErrorData::invalid_request("this is not a JSON-RPC 2.0 request", None), id))
}

/// Reads up to the next line break, and takes that too.
struct RestOfLine<R> {
    input: R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }

        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(into.len())];
        let end = memchr::memchr(b'\n', available);
        let length = end.unwrap_or(available.len());
        into[..length].copy_from_slice(&available[..length]);

        self.has_ended = end.is_some();
        self.input.consume(length + usize::from(self.has_ended));
        Ok(length)
    }
}
