//! What programs do, as data.

use crate::Text;
use crate::run::Run;

/// Reports the effects of the program called `name`, if the data describes it.
pub(crate) fn describe(_run: &mut Run<'_, '_>, _name: &str, _args: &[Text]) -> bool {
    false
}
