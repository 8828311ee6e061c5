"""The first call of every lesson."""

from IPython import get_ipython

from coursekit.checking.typing_slips import point_at_slip
from coursekit.language import tr


def setup() -> None:
    """Gives the learner's own plots the course's style, and explains stray full-width input."""
    import matplotlib

    from coursekit.figures.style import style

    matplotlib.rcParams.update(style())
    shell = get_ipython()
    if shell is not None:
        shell.events.register("post_run_cell", point_at_slip)
    print(tr("Ready."))
