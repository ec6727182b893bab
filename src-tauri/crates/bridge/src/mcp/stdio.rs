//! Standard input and output for a client. Tokio's own hand every read and write to another thread, which takes
//! longer than most calls do, so a pipe or a socket is polled directly.

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// Cancels `overlong` at a line that the library would drop, leaving the client to wait for an answer.
pub(super) fn transport(overlong: CancellationToken) -> (Input, Output) {
    let mut length = 0;
    let measure = move |bytes: &[u8]| {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            length += piece.len();
            if length > DEFAULT_MAX_LINE_LENGTH {
                overlong.cancel();
            } else if piece.ends_with(b"\n") {
                length = 0;
            }
        }
    };
    let input = polled::input().unwrap_or_else(|| Box::new(tokio::io::stdin()));
    (Box::new(InspectReader::new(input, measure)), polled::output().unwrap_or_else(|| Box::new(tokio::io::stdout())))
}

#[cfg(unix)]
mod polled {
    use std::os::fd::{AsFd, OwnedFd};

    use tokio::net::UnixStream;
    use tokio::net::unix::pipe::{Receiver, Sender};

    use super::{Input, Output};

    pub fn input() -> Option<Input> {
        let pipe = || Some(Box::new(Receiver::from_owned_fd(copy(std::io::stdin())?).ok()?) as Input);
        pipe().or_else(|| Some(Box::new(socket(std::io::stdin())?)))
    }

    pub fn output() -> Option<Output> {
        let pipe = || Some(Box::new(Sender::from_owned_fd(copy(std::io::stdout())?).ok()?) as Output);
        pipe().or_else(|| Some(Box::new(socket(std::io::stdout())?)))
    }

    fn copy(stream: impl AsFd) -> Option<OwnedFd> {
        stream.as_fd().try_clone_to_owned().ok()
    }

    /// Node gives its children sockets instead of pipes.
    fn socket(stream: impl AsFd) -> Option<UnixStream> {
        let socket = std::os::unix::net::UnixStream::from(copy(stream)?);
        socket.local_addr().and_then(|_| socket.set_nonblocking(true)).and_then(|()| UnixStream::from_std(socket)).ok()
    }
}

#[cfg(not(unix))]
mod polled {
    pub fn input() -> Option<super::Input> {
        None
    }

    pub fn output() -> Option<super::Output> {
        None
    }
}
