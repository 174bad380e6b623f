from clcheck.plugin import Launch, Problem, rule


@rule("local-size-missing", on=Launch)
def local_size_missing(launch):
    """This project never leaves the work-group size to the driver."""
    if launch.local_size is None:
        yield Problem(f"kernel {launch.kernel.name!r} is launched without a local size", hint="pass one")
