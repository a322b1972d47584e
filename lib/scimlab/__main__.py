"""``python -m scimlab`` is the ``scimlab`` command."""

from scimlab.cli import app

if __name__ == "__main__":
    app(prog_name="scimlab")
