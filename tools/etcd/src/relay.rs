use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

/// What a [`Relay`] does with the bytes that pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Network {
    /// Passes them on.
    Sound,
    /// Holds etcd's back a while, so that the client is behind the others.
    Slow,
    /// Passes the client's on, and throws etcd's away.
    Deaf,
    /// Closes every connection.
    Down,
}

/// The network between one client and one member.
pub struct Relay {
    address: SocketAddr,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    network: Network,
    sockets: Vec<TcpStream>,
}

impl Relay {
    /// A relay to the member at this `http` URL.
    pub fn to(url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let shared = Arc::new(Mutex::new(Shared { network: Network::Sound, sockets: Vec::new() }));
        let relay = Self { address: listener.local_addr().expect("a bound socket"), shared: shared.clone() };
        let member = url.trim_start_matches("http://").to_owned();
        thread::spawn(move || listener.incoming().for_each(|client| drop(connect(client, &member, &shared))));
        relay
    }

    /// The URL for the client.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Changes the network, for open connections too.
    pub fn set(&self, network: Network) {
        let mut shared = self.shared.lock();
        shared.network = network;
        if network == Network::Down {
            shared.sockets.drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
        }
    }
}

fn connect(client: io::Result<TcpStream>, member: &str, shared: &Arc<Mutex<Shared>>) -> io::Result<()> {
    let (client, mut locked) = (client?, shared.lock());
    if locked.network == Network::Down {
        return Ok(());
    }
    let member = TcpStream::connect(member)?;
    for (from, to, is_reply) in [(&client, &member, false), (&member, &client, true)] {
        to.set_nodelay(true)?;
        locked.sockets.push(to.try_clone()?);
        let (from, to, shared) = (from.try_clone()?, to.try_clone()?, shared.clone());
        thread::spawn(move || {
            pass(from, &to, || if is_reply { shared.lock().network } else { Network::Sound }).ok();
            to.shutdown(Shutdown::Both).ok();
        });
    }
    Ok(())
}

fn pass(mut from: TcpStream, mut to: &TcpStream, network: impl Fn() -> Network) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    while let count @ 1.. = from.read(&mut buffer)? {
        match network() {
            Network::Deaf | Network::Down => continue,
            Network::Slow => thread::sleep(Duration::from_millis(30)),
            Network::Sound => {}
        }
        to.write_all(&buffer[..count])?;
    }
    Ok(())
}
