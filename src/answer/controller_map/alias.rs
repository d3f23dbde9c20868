//! A controller, from the name that one of its reconcilers logs under or from that reconciler's type.

use itertools::Itertools;

use crate::answer::Error;
use crate::answer::controllers::{self, ControllerRow};
use crate::model::Checkout;

/// The controller that has a reconciler of this name, and the components in which it does.
pub fn controller_behind(
    checkout: &Checkout,
    name: &str,
    component: Option<&str>,
) -> Result<(String, Vec<String>), Error> {
    let listed = controllers::answer(checkout, component)?;
    let all = listed.controllers.iter().chain(&listed.unregistered).collect_vec();

    let having = all.iter().filter(|row| aliases(row).contains(&name)).collect_vec();
    match having.iter().map(|row| &row.name).unique().collect_vec()[..] {
        [controller] => Ok((controller.clone(), having.iter().map(|row| row.component.clone()).collect())),
        [] => Err(Error::unknown_name("controller", name, component, offered_names(&all))),
        ref several => Err(Error::ambiguous("controller", name, several)),
    }
}

/// A type goes with or without its package.
fn aliases(row: &ControllerRow) -> impl Iterator<Item = &str> {
    row.reconcilers.iter().flat_map(|reconciler| {
        let bare = reconciler.type_name.split_once('.').map(|(_, name)| name);
        [reconciler.runtime_name.as_deref(), Some(&reconciler.type_name), bare].into_iter().flatten()
    })
}

fn offered_names<'r>(rows: &[&'r ControllerRow]) -> Vec<&'r str> {
    let reconcilers = rows.iter().flat_map(|row| &row.reconcilers);
    let runtime_names = reconcilers.filter_map(|reconciler| reconciler.runtime_name.as_deref());
    rows.iter().map(|row| row.name.as_str()).chain(runtime_names).collect()
}
