//! Who can sign in to the demo, and what each may do there.

use std::fmt;

use serde_json::{Value, json};

use super::Refusal;

/// The demo's people. Their keys are public, since they open only made-up data on loopback.
pub const PEOPLE: [Person; 3] = [
    Person {
        id: "00000000-0000-4000-8000-000000000001",
        name: "Ana Ruiz",
        email: "ana@example.com",
        key: "demo-key-ana",
        roles: &[(NORTHSIDE, OWNER), (CARMATCH, SELLER)],
    },
    Person {
        id: "00000000-0000-4000-8000-000000000002",
        name: "Ben Okafor",
        email: "ben@example.com",
        key: "demo-key-ben",
        roles: &[(NORTHSIDE, SELLER)],
    },
    Person {
        id: "00000000-0000-4000-8000-000000000003",
        name: "Chloe Martin",
        email: "chloe@example.com",
        key: "demo-key-chloe",
        roles: &[(CARMATCH, VIEWER)],
    },
];

pub const TENANTS: [&Tenant; 2] = [NORTHSIDE, CARMATCH];

const NORTHSIDE: &Tenant = &Tenant { number: 1, id: "northside", name: "Northside Motors", vertical: "dealership" };
const CARMATCH: &Tenant = &Tenant { number: 2, id: "carmatch", name: "CarMatch", vertical: "brokerage" };

const OWNER: &Role = &Role { name: "owner", scopes: &["tenant:read", "tenant:write", "crm:read", "crm:write"] };
const SELLER: &Role = &Role { name: "seller", scopes: &["tenant:read", "crm:read", "crm:write"] };
const VIEWER: &Role = &Role { name: "viewer", scopes: &["tenant:read", "crm:read"] };

/// Someone with an API key.
pub struct Person {
    id: &'static str,
    name: &'static str,
    email: &'static str,
    pub key: &'static str,
    /// Their role in each of their workspaces, the default one first.
    pub roles: &'static [(&'static Tenant, &'static Role)],
}

impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        (self.roles.iter()).try_for_each(|(tenant, role)| write!(f, ", {} at {}", role.name, tenant.name))
    }
}

/// The business that a workspace belongs to.
pub struct Tenant {
    /// Sets its records' ids apart from those of other workspaces.
    pub number: u32,
    pub id: &'static str,
    pub name: &'static str,
    pub vertical: &'static str,
}

pub struct Role {
    pub name: &'static str,
    pub scopes: &'static [&'static str],
}

/// A person at work in one workspace.
pub struct Member {
    person: &'static Person,
    pub tenant: &'static Tenant,
    pub role: &'static Role,
}

/// Finds the holder of `key` in the workspace that they chose, else in their first.
pub(super) fn sign_in(key: Option<&str>, workspace: Option<&[u8]>) -> Result<Member, Refusal> {
    let person = (PEOPLE.iter()).find(|person| Some(person.key) == key).ok_or_else(Refusal::unknown_key)?;
    let &(tenant, role) = (person.roles.iter())
        .find(|(tenant, _)| workspace.is_none_or(|id| id == tenant.id.as_bytes()))
        .ok_or_else(|| Refusal::forbidden(format!("{} is not in that workspace", person.name)))?;
    Ok(Member { person, tenant, role })
}

impl Member {
    pub fn describe(&self) -> Value {
        let workspaces = self.person.roles.iter().map(|(tenant, role)| {
            json!({"id": tenant.id, "name": tenant.name, "role": role.name, "vertical": tenant.vertical})
        });
        json!({
            "id": self.person.id,
            "name": self.person.name,
            "email": self.person.email,
            "workspace": self.tenant.id,
            "role": self.role.name,
            "scopes": self.role.scopes,
            "vertical": self.tenant.vertical,
            "workspaces": Value::from_iter(workspaces),
        })
    }

    /// The keys of everyone in this member's workspace.
    pub fn team_keys(&self) -> Vec<Value> {
        (PEOPLE.iter())
            .filter(|person| (person.roles.iter()).any(|(tenant, _)| tenant.id == self.tenant.id))
            .map(|person| json!({"owner": person.name, "key": person.key}))
            .collect()
    }
}
