//! Standard input and output for a client. Tokio's own hand every read and write to another thread, which takes
//! longer than most calls do, so a pipe or a socket is polled directly.

use tokio::io::{AsyncRead, AsyncWrite};

type Input = Box<dyn AsyncRead + Send + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub(super) fn transport() -> (Input, Output) {
    (
        polled::input().unwrap_or_else(|| Box::new(tokio::io::stdin())),
        polled::output().unwrap_or_else(|| Box::new(tokio::io::stdout())),
    )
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
