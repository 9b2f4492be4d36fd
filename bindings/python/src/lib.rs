//! `darf._native`, which the Python package wraps.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The engine behind JSON.
#[pyclass(frozen, module = "darf._native")]
struct Bridge(darf_bindings::Bridge);

#[pymethods]
impl Bridge {
    #[new]
    fn new(options: &str, oracle: Py<PyAny>) -> PyResult<Self> {
        let ask = move |question: &str| {
            Python::try_attach(|python| {
                oracle.call1(python, (question,)).ok()?.extract(python).ok()
            })?
        };
        let bridge = darf_bindings::Bridge::new(options, Arc::new(ask));
        bridge.map(Self).map_err(|error| PyValueError::new_err(error.to_string()))
    }

    /// Answers a message, and lets other threads run meanwhile.
    fn answer(&self, python: Python<'_>, channel: &str, message: &str) -> String {
        python.detach(|| self.0.answer(channel, message))
    }
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Bridge>()
}
