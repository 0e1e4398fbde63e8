//! Statements that take effect together. They are gathered, and run only when a result is needed.

use std::marker::PhantomData;
use std::mem;

use super::database::Writing;
use super::query::Statement;
use super::row::Outcome;
use super::{Cause, FromRow, Query, Result, Store};

/// Statements that take effect together on [`commit`](Self::commit), or not at all when dropped.
pub struct Transaction<'a> {
    store: &'a Store,
    /// Gone after a fault.
    writing: Option<Writing>,
    waiting: Vec<Statement>,
    /// Of the statements that have run, in order.
    outcomes: Vec<Outcome>,
}

/// A statement of a transaction, whose rows are `T`s.
pub struct Asked<T>(usize, PhantomData<fn() -> T>);

impl<'a> Transaction<'a> {
    pub(super) fn new(store: &'a Store, writing: Writing) -> Self {
        Transaction { store, writing: Some(writing), waiting: Vec::new(), outcomes: Vec::new() }
    }

    /// Adds a statement whose result is not needed.
    pub fn add(&mut self, query: Query) {
        self.ask(query);
    }

    /// Adds a statement whose row is needed later, so that it shares a round trip with others.
    pub fn ask<T>(&mut self, query: Query<T>) -> Asked<T> {
        self.waiting.push(query.statement);
        Asked(self.outcomes.len() + self.waiting.len() - 1, PhantomData)
    }

    /// The row of a statement that has at most one.
    pub async fn answer<T: FromRow>(&mut self, asked: &Asked<T>) -> Result<Option<T>> {
        Ok(self.rows(asked).await?.pop())
    }

    /// Runs a statement, and returns the number of rows that it changed.
    pub async fn execute(&mut self, query: Query) -> Result<u64> {
        let asked = self.ask(query);
        Ok(self.outcome(asked.0).await?.changed)
    }

    /// Runs a statement, and returns its rows.
    pub async fn all<T: FromRow>(&mut self, query: Query<T>) -> Result<Vec<T>> {
        let asked = self.ask(query);
        self.rows(&asked).await
    }

    /// Runs a statement that has at most one row.
    pub async fn one<T: FromRow>(&mut self, query: Query<T>) -> Result<Option<T>> {
        Ok(self.all(query).await?.pop())
    }

    /// The SQL for a table whose column `value` has the items of the JSON list in `$1`.
    pub fn json_items(&self) -> &'static str {
        if self.store.0.location.is_sqlite() { "json_each($1)" } else { "json_array_elements(CAST($1 AS json))" }
    }

    /// The SQL that makes a `SELECT` lock its rows and pass over those that others have, so that it cannot deadlock.
    pub fn skip_locked(&self) -> &'static str {
        if self.store.0.location.is_sqlite() { "" } else { "FOR UPDATE SKIP LOCKED" }
    }

    /// Returns once the changes are in the store. After a fault they may be there or not.
    pub async fn commit(mut self) -> Result<()> {
        let writing = self.take_writing()?;
        self.store.attempt(writing.commit(self.waiting)).await.map(drop)
    }

    async fn rows<T: FromRow>(&mut self, asked: &Asked<T>) -> Result<Vec<T>> {
        let rows = self.outcome(asked.0).await?.read();
        rows.map_err(|damaged| self.store.fault(damaged.into()))
    }

    async fn outcome(&mut self, position: usize) -> Result<&Outcome> {
        if position >= self.outcomes.len() {
            let run = self.take_writing()?.run(mem::take(&mut self.waiting));
            let (writing, outcomes) = self.store.attempt(run).await?;
            self.writing = Some(writing);
            self.outcomes.extend(outcomes);
        }
        Ok(&self.outcomes[position])
    }

    fn take_writing(&mut self) -> Result<Writing> {
        self.writing.take().ok_or_else(|| self.store.fault(Cause::Silent))
    }
}
