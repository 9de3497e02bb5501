"""From a study's data, or anyone's table, to figures and a report."""
