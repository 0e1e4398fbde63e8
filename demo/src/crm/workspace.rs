//! One business's records, and the rules that hold among them.

use std::collections::HashMap;

use chrono::{SecondsFormat, Utc};
use serde_json::{Value, json};

use super::Refusal;
use super::kinds::{self, Fields, Kind, text};

#[derive(Default)]
pub struct Workspace {
    /// The first group of every id.
    number: u32,
    /// The last group of the newest id.
    serial: u64,
    records: HashMap<&'static str, Vec<Value>>,
    pub profile: Value,
}

impl Workspace {
    pub fn new(number: u32, profile: Value) -> Self {
        Self { number, profile, ..Self::default() }
    }

    /// The records of a kind, oldest first.
    pub fn all(&self, kind: &Kind) -> &[Value] {
        self.records.get(kind.name).map_or(&[], Vec::as_slice)
    }

    /// Finds a record by its uuid or its display id.
    pub fn get(&self, kind: &Kind, id: &str) -> Result<&Value, Refusal> {
        Ok(&self.all(kind)[self.position(kind, id)?])
    }

    /// The records of a kind that refer to one of another kind.
    pub fn children(&self, parent: &Kind, id: &str, kind: &Kind) -> Result<Vec<Value>, Refusal> {
        let (field, id) = (format!("{}_id", parent.name), &self.get(parent, id)?["id"]);
        let children = self.all(kind).iter().filter(|child| child[&field] == *id);
        Ok(children.cloned().collect())
    }

    /// Checks a request's body, fills in what the CRM decides, and stores the record.
    pub fn create(&mut self, kind: &Kind, body: Value) -> Result<Value, Refusal> {
        let fields = kind.whole(body)?;
        self.check_references(&fields)?;
        let mut record = Value::Object(fields);
        match kind.name {
            "activity" => record["done"] = false.into(),
            "webhook" => record["secret"] = format!("whsec_{:016x}", self.serial).into(),
            "lead" => {
                let pipeline = match record["pipeline_id"].as_str() {
                    Some(id) => self.get(&kinds::PIPELINES, id)?,
                    None => &self.all(&kinds::PIPELINES)[0],
                };
                record["pipeline_id"] = pipeline["id"].clone();
                record["stage"] = pipeline["stages"][0].clone();
            }
            _ => {}
        }
        Ok(self.add(kind, record))
    }

    /// Stores a record as it is. One that belongs to a contact enters their timeline.
    pub fn add(&mut self, kind: &Kind, fields: Value) -> Value {
        let record = self.insert(kind, fields);
        if record.get("contact_id").is_some() {
            let summary = text(record.get("title").unwrap_or(&record["text"]));
            self.announce(&format!("{}.created", kind.name), &record, summary);
        }
        record
    }

    pub fn update(&mut self, kind: &Kind, id: &str, mut changes: Fields) -> Result<Value, Refusal> {
        let position = self.position(kind, id)?;
        self.check_references(&changes)?;
        let record = &mut self.records.entry(kind.name).or_default()[position];
        if let Value::Object(fields) = record {
            fields.append(&mut changes);
        }
        Ok(record.clone())
    }

    /// Deletes a record and all that refer to it.
    pub fn delete(&mut self, kind: &Kind, id: &str) -> Result<(), Refusal> {
        if !self.children(kind, id, &kinds::ORDERS)?.is_empty() {
            return Err(Refusal::conflict("an order refers to this record"));
        }
        let field = format!("{}_id", kind.name);
        for records in self.records.values_mut() {
            records.retain(|record| record["id"] != id && record[&field] != id);
        }
        Ok(())
    }

    pub fn add_note(&mut self, contact: &str, body: Value) -> Result<Value, Refusal> {
        self.get(&kinds::CONTACTS, contact)?;
        let text = &kinds::NOTES.whole(body)?["text"];
        Ok(self.add(&kinds::NOTES, json!({"contact_id": contact, "text": text})))
    }

    pub fn move_lead(&mut self, id: &str, body: Value) -> Result<Value, Refusal> {
        let change = kinds::STAGE_CHANGE.whole(body)?;
        let pipeline = text(&self.get(&kinds::LEADS, id)?["pipeline_id"]);
        let stages = &self.get(&kinds::PIPELINES, &pipeline)?["stages"];
        if !includes(stages, &change["stage"]) {
            return Err(Refusal::invalid(format!("stage must be one of {stages}")));
        }
        let lead = self.update(&kinds::LEADS, id, change)?;
        self.announce("lead.moved", &lead, text(&lead["stage"]));
        Ok(lead)
    }

    pub fn refund(&mut self, id: &str, body: Value) -> Result<Value, Refusal> {
        let reason = text(&kinds::REFUND.whole(body)?["reason"]);
        if self.get(&kinds::ORDERS, id)?["status"] == "refunded" {
            return Err(Refusal::conflict("this order is already refunded"));
        }
        let change = Fields::from_iter([("status".into(), "refunded".into())]);
        let order = self.update(&kinds::ORDERS, id, change)?;
        self.announce("order.refunded", &order, reason);
        Ok(order)
    }

    /// Adds an event to a contact's timeline and queues its deliveries, which the demo never sends.
    fn announce(&mut self, kind: &str, subject: &Value, summary: String) {
        let event = json!({
            "contact_id": subject["contact_id"],
            "kind": kind,
            "subject_id": subject["id"],
            "summary": summary,
        });
        self.insert(&kinds::EVENTS, event);
        let deliveries: Vec<_> = (self.all(&kinds::WEBHOOKS).iter())
            .filter(|webhook| includes(&webhook["events"], &kind.into()))
            .map(|webhook| json!({"webhook_id": webhook["id"], "event": kind, "status": "queued"}))
            .collect();
        for delivery in deliveries {
            self.insert(&kinds::DELIVERIES, delivery);
        }
    }

    /// Ids are counted, so that those of the sample data are the same in every run.
    fn insert(&mut self, kind: &Kind, mut record: Value) -> Value {
        self.serial += 1;
        if let Value::Object(fields) = &mut record {
            let id = format!("{:08}-0000-4000-8000-{:012}", self.number, self.serial);
            fields.shift_insert(0, "id".into(), id.into());
        }
        record["created_at"] = Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true).into();
        let records = self.records.entry(kind.name).or_default();
        records.push(record.clone());
        record
    }

    fn position(&self, kind: &Kind, id: &str) -> Result<usize, Refusal> {
        (self.all(kind).iter())
            .position(|record| record["id"] == id || record["display_id"] == id)
            .ok_or_else(|| Refusal::not_found(format!("no {} has the id {id:?}", kind.name)))
    }

    fn check_references(&self, fields: &Fields) -> Result<(), Refusal> {
        for kind in [kinds::CONTACTS, kinds::LOCATIONS, kinds::PIPELINES] {
            if let Some(id @ Value::String(_)) = fields.get(&format!("{}_id", kind.name))
                && !self.all(&kind).iter().any(|record| record["id"] == *id)
            {
                let reason = format!("no {} has the uuid {id}", kind.name);
                return Err(Refusal::invalid(reason));
            }
        }
        Ok(())
    }
}

fn includes(list: &Value, item: &Value) -> bool {
    list.as_array().is_some_and(|items| items.contains(item))
}
