//! Runs work on several threads and yields the results in order, so that output never depends on timing.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};
use std::thread;

/// Terms are walked by recursion, to a depth that the parser's limits bound.
pub const STACK_BYTES: usize = 64 << 20;
/// How many results may wait behind a slow one, for each thread. It keeps memory flat.
const MAX_PENDING_RESULTS: usize = 64;

const MAX_JOBS: usize = 256;

/// The number of threads for `jobs`. The default is the number of cores.
pub fn count_jobs(jobs: Option<NonZeroUsize>) -> usize {
    jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(MAX_JOBS)
}

/// Gives `consume` the result of `work` on each item as soon as it and all earlier ones are ready, until `consume` breaks.
pub fn map_in_order<T, R: Send>(
    jobs: Option<NonZeroUsize>,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
    mut consume: impl FnMut(R) -> ControlFlow<()>,
) {
    let max_jobs = items.size_hint().1.unwrap_or(usize::MAX);
    let jobs = count_jobs(jobs).min(max_jobs);
    let items = Mutex::new(items.fuse());
    thread::scope(|scope| {
        let (queue, receivers) = mpsc::sync_channel(MAX_PENDING_RESULTS * jobs);
        let (items, work) = (&items, &work);
        for _ in 0..if jobs > 1 { jobs } else { 0 } {
            let queue = queue.clone();
            // A worker enqueues its receiver while it holds the lock on `items`, which fixes the order.
            let next = move || {
                let mut items = items.lock().ok()?;
                let (item, (sender, receiver)) = (items.next()?, mpsc::sync_channel(1));
                queue.send(receiver).ok().map(|()| (item, sender))
            };
            let worker = move || std::iter::from_fn(next).try_for_each(|(item, sender)| sender.send(work(item)).ok());
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).is_err() {
                break;
            }
        }
        drop(queue);
        // With one job, or if no thread could start, the items are all processed on this thread.
        let remaining = std::iter::from_fn(|| items.lock().ok()?.next()).map(work);
        let _ = receivers
            .into_iter()
            .filter_map(|receiver| receiver.recv().ok())
            .chain(remaining)
            .try_for_each(&mut consume);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_stop_on_request() {
        for jobs in [1, 2, 7] {
            let mut squares = Vec::new();
            map_in_order(
                NonZeroUsize::new(jobs),
                0_u64..,
                |n| n * n,
                |square| {
                    squares.push(square);
                    if squares.len() < 2000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                },
            );
            assert_eq!(squares, (0..2000).map(|n| n * n).collect::<Vec<_>>());
        }
    }
}
