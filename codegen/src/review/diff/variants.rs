//! Compares two variants: their enums, bounds and fields.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::{Notes, Rule, paired};
use crate::flat::{Direction, Flat, canonical, order_maxima, order_minima, type_of};
use crate::ir::{Bound, Count, Type};
use crate::review::shape::{ANY, ShapeId, Shapes, Variant};
use crate::review::words::{listed, only_in, sorted};

/// Changes of `format` that only make room for more values.
const WIDER_FORMATS: [[&str; 2]; 3] = [["int32", "int64"], ["float", "double"], ["uri", "uri-reference"]];

/// Notes what differs, and returns the pairs of values inside the two, each with its place.
pub fn compare(
    olds: &Shapes,
    old: &Variant,
    news: &Shapes,
    new: &Variant,
    siblings: &[Variant],
    notes: &mut Notes,
) -> Vec<(String, [ShapeId; 2])> {
    let mut sides = Sides { olds, old, news, new, siblings, notes, children: Vec::new() };
    sides.checks();
    sides.clauses();
    if sides.share(Type::Object) {
        sides.fields();
        sides.child(".*", [old.additional, new.additional]);
    }
    if sides.share(Type::Array) {
        sides.child("[]", [old.items, new.items]);
    }
    sides.children
}

struct Sides<'s> {
    olds: &'s Shapes<'s>,
    old: &'s Variant<'s>,
    news: &'s Shapes<'s>,
    new: &'s Variant<'s>,
    /// Other variants that `old` may have been split into.
    siblings: &'s [Variant<'s>],
    notes: &'s mut Notes,
    children: Vec<(String, [ShapeId; 2])>,
}

impl Sides<'_> {
    fn checks(&mut self) {
        let (old, new) = (&self.old.flat, &self.new.flat);
        let Flat {
            format,
            xml: _,
            allowed: _,
            own_values: _,
            minimum,
            maximum,
            length,
            item_count,
            property_count,
            checks,
            // A name is only the way to refer to a schema.
            name: _,
            // These are compared for the shape as a whole.
            description: _,
            default: _,
            deprecated: _,
            sensitive: _,
            secret: _,
            identity: _,
            file: _,
            types: _,
            nullable: _,
            discriminator: _,
            // These have become the variant's own fields and clauses.
            read_only: _,
            write_only: _,
            items: _,
            properties: _,
            required: _,
            additional: _,
            unions: _,
            discriminator_values: _,
            subtypes: _,
            clauses: _,
        } = old;

        self.format([format.unwrap_or_default(), new.format.unwrap_or_default()]);
        self.allowed();
        self.discriminator_values();
        if self.share(Type::Number) {
            self.bound("minimum", [*minimum, new.minimum], order_minima);
            self.bound("maximum", [*maximum, new.maximum], |a, b| order_maxima(b, a));
        }
        for (kind, unit, counts) in [
            (Type::String, "Length", [*length, new.length]),
            (Type::Array, "Items", [*item_count, new.item_count]),
            (Type::Object, "Properties", [*property_count, new.property_count]),
        ] {
            if self.share(kind) {
                self.count(unit, counts);
            }
        }
        let keywords: BTreeSet<_> = checks.iter().chain(&new.checks).map(|(key, _)| *key).collect();
        keywords.into_iter().for_each(|keyword| self.check(keyword));
    }

    /// A format is not checked here, but the API may insist on the one that it names.
    fn format(&mut self, formats: [&str; 2]) {
        let is_harmless = formats.contains(&"") || WIDER_FORMATS.contains(&formats);
        let rule = match is_harmless || !self.is_request() {
            true => Rule::Reworded,
            false => Rule::NotUnderstood,
        };
        self.notes.keyword("format", rule, formats[0], formats[1]);
    }

    fn allowed(&mut self) {
        let [old, new] = [self.old, self.new].map(|variant| {
            let values = variant.flat.allowed.as_ref()?.iter();
            let shared = values.filter(|value| self.share(type_of(value)));
            Some(shared.map(|value| canonical(value)).collect::<BTreeSet<_>>())
        });
        let (narrowed, widened) = (self.rule(Ordering::Greater), self.rule(Ordering::Less));
        match (old, new) {
            (None, None) => {}
            (Some(_), None) => self.notes.add("", widened, "is no longer limited to a list of values"),
            (None, Some(new)) => {
                let values = listed(new);
                self.notes.add("", narrowed, format!("is now limited to {values}"));
            }
            (Some(old), Some(new)) => {
                if let Some(lost) = only_in(&old, &new) {
                    self.notes.add("", narrowed, format!("may no longer be {lost}"));
                }
                if let Some(gained) = only_in(&new, &old) {
                    self.notes.add("", widened, format!("may now be {gained}"));
                }
            }
        }
    }

    fn discriminator_values(&mut self) {
        let (old, new) = (&self.old.flat, &self.new.flat);
        let Some(member) = old.discriminator.filter(|_| old.discriminator == new.discriminator) else {
            return;
        };
        let [old, new] = [old, new].map(|flat| BTreeSet::from_iter(flat.own_values.iter().copied()));
        if let Some(lost) = only_in(&old, &new) {
            self.notes.add(format!(".{member}"), self.rule(Ordering::Greater), format!("may no longer be {lost}"));
        }
        if let Some(gained) = only_in(&new, &old) {
            self.notes.add(format!(".{member}"), self.rule(Ordering::Less), format!("may now be {gained}"));
        }
    }

    /// `order` goes from loose to tight.
    fn bound(&mut self, name: &str, [old, new]: [Option<&Bound>; 2], order: fn(&Bound, &Bound) -> Ordering) {
        let tightening = match (old, new) {
            (Some(old), Some(new)) => order(new, old),
            _ => new.is_some().cmp(&old.is_some()),
        };
        let text = |bound: Option<&Bound>| match bound {
            Some(Bound { value, exclusive: true }) => format!("{value} (exclusive)"),
            Some(Bound { value, exclusive: false }) => value.to_string(),
            None => String::new(),
        };
        if tightening.is_ne() {
            self.notes.keyword(name, self.rule(tightening), &text(old), &text(new));
        }
    }

    fn count(&mut self, unit: &str, [old, new]: [Count; 2]) {
        if old == new {
            return;
        }
        let rule = self.rule(new.min.cmp(&old.min));
        self.notes.keyword(&format!("min{unit}"), rule, &old.min.to_string(), &new.min.to_string());
        let rule = self.rule(old.max.unwrap_or(u64::MAX).cmp(&new.max.unwrap_or(u64::MAX)));
        let [old, new] = [old, new].map(|count| count.max.map(|max| max.to_string()).unwrap_or_default());
        self.notes.keyword(&format!("max{unit}"), rule, &old, &new);
    }

    /// A check that can be added or dropped. Whether another pattern takes more or less is unknown.
    fn check(&mut self, keyword: &str) {
        let kind = match keyword {
            "pattern" => Type::String,
            "multipleOf" => Type::Number,
            "dependentRequired" => Type::Object,
            _ => Type::Array,
        };
        let [old, new] = [self.old, self.new].map(|variant| {
            let checks = variant.flat.checks.iter().filter(|(key, _)| *key == keyword);
            let text = |value: &serde_json::Value| value.as_str().map_or_else(|| canonical(value), Into::into);
            checks.map(|(_, value)| text(value)).collect::<BTreeSet<_>>()
        });
        let rule = match (old.is_subset(&new), new.is_subset(&old)) {
            (false, false) if self.is_request() => Rule::NotUnderstood,
            (is_tighter, is_looser) => self.rule(is_tighter.cmp(&is_looser)),
        };
        if self.share(kind) {
            self.notes.keyword(keyword, rule, &sorted(old), &sorted(new));
        }
    }

    /// Under `not` or `if` a wider schema may refuse more, so these are only checked for equality.
    fn clauses(&mut self) {
        let [old, new] = [(self.olds, self.old), (self.news, self.new)].map(|(shapes, variant)| {
            let clauses = variant.clauses.iter();
            clauses.map(|(label, id)| (label, shapes[*id].digest)).collect::<BTreeSet<_>>()
        });
        let changed = old.symmetric_difference(&new).map(|(label, _)| *label);
        let changed = sorted(changed);
        if !changed.is_empty() {
            self.notes.add("", Rule::NotUnderstood, format!("differs under {changed}"));
        }
    }

    fn fields(&mut self) {
        let (old, new) = (self.old, self.new);
        let others = &self.olds[old.additional];
        let is_map = !others.flat.is_never() && (others.digest != self.olds[ANY].digest || old.fields.is_empty());
        for (name, before, after) in paired(&old.fields, &new.fields) {
            let place = format!(".{name}");
            let moved = self.siblings.iter().find_map(|sibling| sibling.fields.get(name));
            if after.is_none() && moved.is_some() {
                self.notes.add(&place, Rule::OutputChanged, "is now only in some variants");
            }
            match (before, after.or(moved)) {
                (Some(&before), Some(&after)) => self.child(&place, [before, after]),
                (Some(_), None) if self.is_request() => self.notes.input_gone(&place),
                (Some(&before), None) if self.olds[before].flat.sensitive || self.olds[before].flat.secret => {
                    let message =
                        "was sensitive and is no longer documented, so it is not cut if the API still sends it";
                    self.notes.add(place, Rule::MarkerRemoved, message);
                }
                (Some(_), None) => self.notes.add(place, Rule::OutputGone, "is gone"),
                _ if self.is_request() => {
                    let is_demanded = new.required.contains(name) && !old.required.contains(name);
                    self.notes.new_input(&place, is_demanded);
                    // A map or a free-form object took this name before, with the values that it takes for any.
                    if let Some(&after) = after.filter(|_| is_map) {
                        self.child(&place, [old.additional, after]);
                    }
                }
                _ => {
                    self.notes.add(&place, Rule::Added, "is new");
                    // Until it was named, it was cut as the other members are.
                    if let Some((others, &after)) = self.marked_others().zip(after) {
                        self.child(&place, [others, after]);
                    }
                }
            }
        }
        for name in old.required.symmetric_difference(&new.required) {
            if old.fields.contains_key(name) != new.fields.contains_key(name) {
                continue;
            }
            let place = format!(".{name}");
            let flags = [old, new].map(|variant| variant.required.contains(name));
            if self.is_request() {
                self.notes.required(&place, flags);
            } else {
                let set = (Rule::OutputChanged, "is now always present");
                self.notes.flag(&place, flags, set, (Rule::OutputChanged, "may now be absent"));
            }
        }
    }

    /// The shape of the members that the old variant does not name, if something is cut from them.
    fn marked_others(&self) -> Option<ShapeId> {
        let unevaluated = self.old.clauses.iter().filter(|(label, _)| label == "unevaluatedProperties");
        let mut others = [self.old.additional].into_iter().chain(unevaluated.map(|(_, id)| *id));
        others.find(|&id| !self.olds.marked_fields([id], |flat| flat.is_cut()).is_empty())
    }

    fn child(&mut self, place: &str, pair: [ShapeId; 2]) {
        if pair != [ANY, ANY] {
            self.children.push((place.into(), pair));
        }
    }

    /// Whether both variants take values of this type, so that its checks can be compared.
    fn share(&self, kind: Type) -> bool {
        self.old.overlaps(kind) && self.new.overlaps(kind)
    }

    fn is_request(&self) -> bool {
        self.olds.direction == Direction::Request
    }

    /// The rule for a check that became tighter (`Greater`) or looser.
    fn rule(&self, tightening: Ordering) -> Rule {
        match (self.is_request(), tightening) {
            (false, _) => Rule::OutputChanged,
            (true, Ordering::Greater) => Rule::Narrowed,
            (true, _) => Rule::Widened,
        }
    }
}
