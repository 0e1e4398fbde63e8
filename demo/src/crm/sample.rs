//! The made-up records that a workspace starts with.

use chrono::{Days, Utc};
use serde_json::{Value, json};

use super::Refusal;
use super::kinds::{self, text};
use super::people::Tenant;
use super::workspace::Workspace;

pub fn workspace(tenant: &Tenant) -> Workspace {
    let profile = json!({
        "name": tenant.name,
        "about": "New and used cars since 1987, each inspected before it is sold.",
        "hours": "Monday to Saturday, 9:00 to 18:00",
        "website": format!("https://{}.example.com", tenant.id),
    });
    let mut crm = Workspace::new(tenant.number, profile);
    fill(&mut crm, tenant).expect("the sample records keep the CRM's own rules");
    crm
}

#[rustfmt::skip] // a record a line
fn fill(crm: &mut Workspace, tenant: &Tenant) -> Result<(), Refusal> {
    let id = |record: Value| text(&record["id"]);

    let [downtown, airport, _] = [
        ("B-1", "Downtown showroom", "12 Market Street"),
        ("B-2", "Airport lot", "400 Runway Road"),
        ("B-3", "Service centre", "7 Foundry Lane"),
    ].map(|(display_id, name, address)| {
        id(crm.add(&kinds::LOCATIONS, json!({"display_id": display_id, "name": name, "address": address})))
    });
    crm.add(&kinds::PIPELINES, json!({"name": "Sales", "stages": ["new", "contacted", "test_drive", "negotiating", "won", "lost"]}));
    crm.add(&kinds::PIPELINES, json!({"name": "Trade-ins", "stages": ["new", "appraised", "bought", "declined"]}));

    let [maria, tom, priya, ..] = [
        ("María González", "maria", "Riverton", 1),
        ("Tom Becker", "tom", "Lakeside", 2),
        ("Priya Nair", "priya", "Riverton", 3),
        ("Jonas Lind", "jonas", "Hillcrest", 4),
        ("Aiko Tanaka", "aiko", "Lakeside", 5),
    ].map(|(name, user, city, n)| id(crm.add(&kinds::CONTACTS, json!({
        "name": name, "email": format!("{user}@example.com"), "phone": format!("+1202555010{n}"),
        "city": city, "tax_id": format!("000-00-000{n}"), "tags": [],
    }))));

    crm.create(&kinds::WEBHOOKS, json!({"url": "https://hooks.example.com/crm", "events": ["lead.created", "lead.moved"]}))?;
    for (question, answer) in [
        ("Do you take trade-ins?", "Yes. An appraisal takes half an hour and holds for a week."),
        ("Can I book a test drive?", "Yes, on any opening day. Bring your driving licence."),
    ] {
        crm.create(&kinds::FAQS, json!({"question": question, "answer": answer}))?;
    }

    let lead = id(crm.create(&kinds::LEADS, json!({"contact_id": maria, "title": "Family hybrid", "value": 31000, "location_id": downtown}))?);
    crm.move_lead(&lead, json!({"stage": "test_drive"}))?;
    crm.add_note(&maria, json!({"text": "Needs room for two child seats."}))?;
    let due_at = format!("{}T15:00:00Z", Utc::now().date_naive() + Days::new(1));
    crm.create(&kinds::ACTIVITIES, json!({"contact_id": maria, "kind": "test_drive", "title": "Drive the RAV4", "due_at": due_at}))?;
    crm.create(&kinds::MESSAGES, json!({"contact_id": maria, "channel": "sms", "text": "See you tomorrow at three."}))?;
    crm.create(&kinds::LEADS, json!({"contact_id": tom, "title": "Used pickup", "location_id": airport}))?;
    for (n, contact, title, amount, status) in [
        (1, priya, "2024 Kia Niro", 27400, "in_transit"),
        (2, tom, "Winter tyres", 820, "delivered"),
    ] {
        let display_id = format!("O-{}00{n}", tenant.number);
        crm.add(&kinds::ORDERS, json!({"display_id": display_id, "contact_id": contact, "title": title, "amount": amount, "status": status}));
    }

    if tenant.vertical == "dealership" {
        for (n, make, model, year, price, status, location) in [
            (1, "Toyota", "RAV4 Hybrid", 2025, 33900, "reserved", &downtown),
            (2, "Toyota", "Corolla", 2022, 18500, "available", &airport),
            (3, "Ford", "Ranger", 2021, 26750, "available", &airport),
            (4, "Kia", "Niro", 2024, 27400, "sold", &downtown),
        ] {
            crm.create(&kinds::VEHICLES, json!({
                "vin": format!("SAMP{n:013}"), "make": make, "model": model, "year": year,
                "price": price, "status": status, "location_id": location,
            }))?;
        }
    }
    Ok(())
}
