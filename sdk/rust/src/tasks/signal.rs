//! A flag that a future can wait for.

use std::future::poll_fn;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

#[derive(Default)]
pub(super) struct Signal(Mutex<(bool, Option<Waker>)>);

impl Signal {
    pub(super) fn raise(&self) {
        let waiter = std::mem::replace(&mut *self.lock(), (true, None)).1;
        waiter.into_iter().for_each(Waker::wake);
    }

    pub(super) fn lower(&self) {
        *self.lock() = (false, None);
    }

    pub(super) async fn raised(&self) {
        poll_fn(|context| match &mut *self.lock() {
            (true, _) => Poll::Ready(()),
            (false, waiter) => {
                *waiter = Some(context.waker().clone());
                Poll::Pending
            }
        })
        .await
    }

    fn lock(&self) -> MutexGuard<'_, (bool, Option<Waker>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
