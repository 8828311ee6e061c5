"""The `evalcourse` command: study, release, intake, rebuild, run, record, report."""
