//! Whether a declaration asks if something is absent.

use super::syntax::{BinaryOp, Decl, Expr, ExprKind};

impl Decl {
    /// Whether it compares a variable or field of this name, or its length, with nil, 0 or `""`.
    pub fn compares_with_zero(&self, name: &str) -> bool {
        self.compares(|operand| operand.last_name() == Some(name))
    }

    /// Whether this is a method that allows for a nil receiver.
    pub fn tests_its_receiver(&self) -> bool {
        let receiver = self.receiver().and_then(|receiver| receiver.slot);
        self.compares(|operand| matches!(operand.kind, ExprKind::Local(slot, _) if Some(slot) == receiver))
    }

    /// The fields and methods of its own receiver that a method names.
    pub fn selected_from_receiver(&self) -> Vec<&str> {
        let (receiver, mut found) = (self.receiver().and_then(|receiver| receiver.slot), Vec::new());
        self.walk(&mut |expr| {
            if let ExprKind::Select(operand, name) = &expr.kind
                && matches!(operand.kind, ExprKind::Local(slot, _) if Some(slot) == receiver)
            {
                found.push(&**name);
            }
            true
        });
        found
    }

    fn compares(&self, is_subject: impl Fn(&Expr) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |expr| {
            if let ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::Greater, left, right) = &expr.kind
            {
                let is_zero = matches!(&right.kind, ExprKind::Nil | ExprKind::Int(0))
                    || matches!(&right.kind, ExprKind::Str(text) if text.is_empty());
                is_found |= is_zero
                    && match &left.kind {
                        ExprKind::Call { callee, args, .. } if callee.identifier() == Some("len") => {
                            args.iter().any(&is_subject)
                        }
                        _ => is_subject(left),
                    };
            }
            !is_found
        });
        is_found
    }
}
