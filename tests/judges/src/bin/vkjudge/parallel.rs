//! Work on several threads, results in order.

use anyhow::Result;
use std::collections::HashMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

/// Hands each item's result to `report` as soon as those before it are in. An error stops the rest.
pub(crate) fn in_order<Item: Sync, Output: Send>(
    items: &[Item],
    threads: NonZero<usize>,
    work: impl Fn(&Item) -> Output + Sync,
    mut report: impl FnMut(&Item, Output) -> Result<()>,
) -> Result<()> {
    let next = &AtomicUsize::new(0);
    let work = &work;
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; threads.get().min(items.len())] {
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(index) else { break };
                    // The receiver is gone once `report` has failed.
                    if sender.send((index, work(item))).is_err() {
                        break;
                    }
                }
            });
        }
        let mut waiting = HashMap::new();
        let mut reported = 0;
        for (index, output) in receiver {
            waiting.insert(index, output);
            while let Some(output) = waiting.remove(&reported) {
                report(&items[reported], output)?;
                reported += 1;
            }
        }
        Ok(())
    })
}
