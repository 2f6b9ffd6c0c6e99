"""The cases of first.go have no peers."""


def peers(_name, _params):
    yield from ()
