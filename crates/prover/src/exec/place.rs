//! Changing objects, and the objects inside them.

use super::Executor;
use crate::heap::shared;
use crate::sym::Sym;
use ir::{Attribute, BinOp, Exception, Expr, ExprKind, Method, Name, Target};

/// An object, or one that lies inside it under these keys.
#[derive(Clone)]
pub(crate) struct Place {
    pub root: Sym,
    keys: Vec<Sym>,
    /// What the root held when the keys were followed.
    contents: Sym,
}

impl Place {
    fn of(root: Sym) -> Place {
        Place { root, keys: Vec::new(), contents: Sym::Never }
    }
}

/// From a container, its new contents and a result.
type Change<'c, 'a> = &'c mut dyn FnMut(&mut Executor<'a>, &Sym) -> (Sym, Sym);

impl<'a> Executor<'a> {
    /// An element of a container, as a value of its own.
    pub fn take_out(&mut self, element: &Sym) -> Sym {
        self.inner_sharing |= element.contains(&Sym::is_container);
        shared(element)
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let (base, args) = match &*expr.kind {
            ExprKind::Item(base, key) => (base, std::slice::from_ref(key)),
            ExprKind::Method(base, _, Some(Method::SetDefault), args)
                if args.values.len() == 2 && args.keywords.is_empty() =>
            {
                (base, &args.values[..])
            }
            _ => return Place::of(self.eval(expr)),
        };
        let (mut place, args) = (self.place(base), self.eval_all(args));
        self.span = expr.span;
        self.check_place(&place);
        if args.len() == 2 {
            let sharing = self.inner_sharing || args[1].contains(&|part| matches!(part, Sym::Ref(_) | Sym::Frozen(_)));
            self.change(&place, &mut |this, container| this.mutate(Method::SetDefault, container, &args));
            self.inner_sharing = sharing;
            place.contents = self.state.copy(&place.root);
        }
        let container = self.at(&place);
        let item = self.item(&container, &args[0]);
        // A tuple holds references, which are places of their own.
        if item.contains(&|part| matches!(part, Sym::Ref(_))) || !item.contains(&|part| matches!(part, Sym::Frozen(_)))
        {
            return Place::of(item);
        }
        place.keys.push(args[0].clone());
        place.contents = self.state.copy(&place.root);
        place
    }

    /// An operand evaluated since the keys were followed may have moved the object away from them.
    pub(super) fn check_place(&mut self, place: &Place) {
        if !place.keys.is_empty() && self.state.copy(&place.root) != place.contents {
            self.stuck("changing a container while an object inside it is in use");
        }
    }

    pub(super) fn at(&mut self, place: &Place) -> Sym {
        place.keys.iter().fold(place.root.clone(), |container, key| self.item(&container, key))
    }

    pub(super) fn change(&mut self, place: &Place, change: Change<'_, 'a>) -> Sym {
        self.check_place(place);
        if !place.keys.is_empty() {
            self.inner_change = Some(self.span);
        }
        self.each(&place.root, &mut |this, root| match root {
            Sym::Ref(id) if !this.state.cell(*id).is_frozen => {
                let (contents, result) = this.change_inside(&this.state.read(root), &place.keys, change);
                this.state.cell(*id).value = contents;
                result
            }
            Sym::Ref(_) | Sym::Frozen(_) => this.stuck("changing an object that may be shared"),
            new if new.is_container() => this.change_inside(new, &place.keys, change).1,
            _ => this.stuck("changing a value of this type"),
        })
    }

    fn change_inside(&mut self, container: &Sym, keys: &[Sym], change: Change<'_, 'a>) -> (Sym, Sym) {
        let Some((key, deeper)) = keys.split_first() else { return change(self, container) };
        let inner = self.item(container, key);
        let (inner, result) = self.change_inside(&self.state.read(&inner), deeper, change);
        (self.with_item(container, key, &inner), result)
    }

    /// `is_new_name` is false when the field is given what it already refers to.
    pub(super) fn set_attribute(&mut self, base: &Sym, name: &Name, value: &Sym, is_new_name: bool) {
        let value = if is_new_name { self.name(value) } else { value.clone() };
        self.each(base, &mut |this, base| match (base, this.state.read(base)) {
            (Sym::None, _) => this.raise(Exception::ATTRIBUTE),
            (Sym::Ref(id), Sym::Object(class, mut fields)) if !this.state.cell(*id).is_frozen => {
                match class.and_then(|class| this.program.classes[class].attribute(name)) {
                    None | Some(Attribute::Constant(_)) => {
                        match fields.iter_mut().find(|(own, _)| own == name) {
                            Some(field) => field.1 = value.clone(),
                            None => fields.push((name.clone(), value.clone())),
                        }
                        this.state.cell(*id).value = Sym::Object(class, fields);
                        Sym::None
                    }
                    _ => this.stuck("assigning to a method or a property"),
                }
            }
            _ => this.stuck("changing an object that may be shared"),
        });
    }

    pub(super) fn update(&mut self, target: &Target, op: BinOp, operand: &Expr) {
        let span = self.span;
        // The result, and whether it is a new value rather than the same object changed.
        let combine = |this: &mut Self, current: &Sym| {
            let operand = this.eval(operand);
            this.span = span;
            let result = this.each(current, &mut |this, current| match this.state.read(current).is_container() {
                true => {
                    this.change(&Place::of(current.clone()), &mut |this, container| {
                        (this.in_place(op, container, &operand), Sym::None)
                    });
                    current.clone()
                }
                false => this.binary(op, current, &operand),
            });
            let is_new = result != *current;
            (result, is_new)
        };
        match target {
            Target::Local(slot) => {
                let current = self.local(*slot);
                let (result, is_new) = combine(self, &current);
                if is_new || self.state.locals[*slot] != current {
                    self.assign(target, &result);
                }
            }
            Target::Attribute(base, name) => {
                let base = self.eval(base);
                let current = self.attribute(&base, name);
                let (result, is_new) = combine(self, &current);
                self.set_attribute(&base, name, &result, is_new);
            }
            Target::Item(base, key) => {
                let (place, key) = (self.place(base), self.eval(key));
                let container = self.at(&place);
                let current = self.item(&container, &key);
                let result = combine(self, &current).0;
                let result = self.store(&result);
                self.change(&place, &mut |this, container| (this.with_item(container, &key, &result), Sym::None));
            }
            _ => drop(self.stuck("this augmented assignment")),
        }
    }
}
