//! The language server. One thread reads messages, one answers them and one checks, so typing never waits for a check.

mod derivations;
mod job;
mod positions;
mod protocol;
mod responses;
mod server;
mod settings;
mod transport;

pub use job::Job;

use job::CheckResult;
use lsp_server::Message;
use lsp_types::notification::{Exit, Notification as _};
use server::Server;

use std::io;

use std::sync::mpsc;
use std::thread;
use transport::Frame;

enum Event {
    /// `None` when the editor has closed the stream.
    Read(io::Result<Option<Frame>>),
    CheckResult(Job, CheckResult),
}

/// Serves an editor on standard input and output. Returns whether the editor asked for a shutdown before it left.
///
/// `check` runs on a detached thread with `stack_bytes` of stack, so that an exit does not wait for it.
pub fn serve(stack_bytes: usize, mut check: impl FnMut(&Job) -> CheckResult + Send + 'static) -> io::Result<bool> {
    let ((events, inbox), (jobs, queue)) = (mpsc::channel(), mpsc::channel::<Job>());
    let messages = events.clone();
    thread::Builder::new().spawn(move || {
        let mut is_open = true;
        while is_open {
            let read = transport::read_frame(&mut io::stdin().lock());
            is_open = matches!(read, Ok(Some(_))) & messages.send(Event::Read(read)).is_ok();
        }
    })?;
    thread::Builder::new().stack_size(stack_bytes).spawn(move || {
        queue.iter().try_for_each(|job| {
            let result = check(&job);
            events.send(Event::CheckResult(job, result)).ok()
        })
    })?;
    let mut server = Server::default();
    while let Ok(first) = inbox.recv() {
        // All pending events are handled first, so that consecutive edits cost one check.
        for event in std::iter::once(first).chain(inbox.try_iter()) {
            match event {
                Event::Read(read) => match read? {
                    Some(Ok(Message::Notification(notification))) if notification.method == Exit::METHOD => {
                        return Ok(server.is_shut_down());
                    }
                    Some(Ok(message)) => server.handle_message(message),
                    Some(Err(response)) => transport::write_error(&mut io::stdout().lock(), &response)?,
                    None => return Ok(server.is_shut_down()),
                },
                Event::CheckResult(job, result) => server.finish_job(&job, result),
            }
            if server.outbox.drain(..).try_for_each(|message| message.write(&mut io::stdout().lock())).is_err() {
                return Ok(false);
            }
        }
        if server.start_next_job().is_some_and(|job| jobs.send(job).is_err()) {
            break;
        }
    }
    Ok(false)
}
