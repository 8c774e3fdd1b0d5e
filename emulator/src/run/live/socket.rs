//! Listeners that never block, and connections whose threads end with them.

use std::io;
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;

use crate::Error;

pub(super) struct Door {
    listener: TcpListener,
    pub(crate) address: SocketAddr,
}

impl Door {
    pub(crate) fn open(address: SocketAddr) -> Result<Self, Error> {
        let open = || {
            let listener = TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            io::Result::Ok(Self { address: listener.local_addr()?, listener })
        };
        open().map_err(|error| Error::Socket(format!("cannot listen on {address}: {error}")))
    }

    /// A peer that is waiting. One that has already failed is no peer.
    pub(crate) fn admit(&self) -> Option<Socket> {
        let (stream, _) = self.listener.accept().ok()?;
        stream.set_nonblocking(false).and_then(|()| stream.set_nodelay(true)).ok()?;
        Some(Socket(stream))
    }
}

pub(super) struct Socket(pub TcpStream);

impl Socket {
    /// Lets a thread read or write. Its calls fail once this is dropped.
    pub(crate) fn serve(&self, work: impl FnOnce(TcpStream) + Send + 'static) -> Option<()> {
        let stream = self.0.try_clone().ok()?;
        thread::Builder::new().spawn(|| work(stream)).ok().map(drop)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.0.shutdown(Shutdown::Both).ok();
    }
}
