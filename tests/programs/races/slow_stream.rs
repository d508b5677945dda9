// A test gives each streamed message 100 ms to reach its callback.
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

fn main() {
    let fixed = std::env::args().len() > 1;
    let (mut server, stream) = UnixStream::pair().unwrap();
    let (callback, delivered) = mpsc::channel();
    thread::spawn(move || {
        for message in BufReader::new(stream).lines() { // late
            callback.send(message.unwrap()).unwrap();
        }
    });
    thread::sleep(Duration::from_millis(100));
    for group in ["first\n", "second\n"] {
        server.write_all(group.as_bytes()).unwrap();
        thread::sleep(Duration::from_millis(100));
        let message = if fixed { delivered.recv().ok() } else { delivered.try_recv().ok() }; // does not wait
        assert_eq!(message.as_deref(), Some(group.trim()));
    }
}
