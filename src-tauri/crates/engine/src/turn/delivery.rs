//! A result is delivered once: a tab claims it, sends it, and says so.

use codedrop_history::{Durability, now};

use super::record::{Lease, TurnRecord};
use crate::view::{Claim, Delivery, Turn};
use crate::{Engine, Result};

const LEASE_MILLIS: i64 = 30_000;

impl TurnRecord {
    fn is_undelivered(&self) -> bool {
        matches!(self.delivery, Delivery::Pending | Delivery::Claimed)
    }
}

impl Engine {
    /// Leases a turn's delivery to `tab`, unless another tab holds it. The holder renews by claiming again.
    pub fn claim(&self, turn: &str, tab: &str) -> Result<Claim> {
        let granted = self.update_turn(turn, Durability::Lazy, |record| {
            let held = record.lease.as_ref().is_some_and(|lease| lease.tab != tab && lease.until > now());
            (record.is_undelivered() && !held).then(|| {
                let taken_over = record
                    .lease
                    .as_ref()
                    .is_some_and(|lease| lease.taken_over || lease.tab != tab || lease.until <= now());
                (record.delivery, record.lease) =
                    (Delivery::Claimed, Some(Lease { tab: tab.into(), until: now() + LEASE_MILLIS, taken_over }));
                taken_over
            })
        })?;
        Ok(Claim { granted: granted.is_some(), taken_over: granted == Some(true), turn: self.turn(turn)? })
    }

    pub fn release(&self, turn: &str, tab: &str) -> Result<Turn> {
        self.update_turn(turn, Durability::Lazy, |record| {
            record.lease.as_mut().filter(|lease| lease.tab == tab).map(|lease| lease.until = 0)
        })?;
        self.turn(turn)
    }

    pub fn delivered(&self, turn: &str) -> Result<Turn> {
        let news = |record: &TurnRecord| record.message.is_some() && record.delivery != Delivery::Delivered;
        self.update_turn(turn, Durability::Lazy, |record| news(record).then(|| record.delivery = Delivery::Delivered))?;
        self.turn(turn)
    }

    pub(super) fn drop_delivery(&self, turn: &str) -> Result<()> {
        self.update_turn(turn, Durability::Lazy, |record| {
            record.is_undelivered().then(|| record.delivery = Delivery::None)
        })
        .map(drop)
    }

    /// The chat has moved on, so the result of the turn before the newest has nowhere to go.
    pub(super) fn drop_deliveries(&self, conversation: &str) -> Result<()> {
        let query =
            "SELECT id, state_json ->> 'delivery' FROM turns WHERE conversation = ? ORDER BY seq DESC LIMIT 1 OFFSET 1";
        let earlier: Vec<(String, String)> = self
            .store()
            .read(|db| db.prepare_cached(query)?.query_map([conversation], |row| row.try_into())?.collect())?;
        earlier
            .iter()
            .filter(|(_, delivery)| ["pending", "claimed"].contains(&delivery.as_str()))
            .try_for_each(|(id, _)| self.drop_delivery(id))
    }
}
