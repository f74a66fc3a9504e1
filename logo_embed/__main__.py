"""`python -m logo_embed`, for where the folder of scripts is not on the PATH."""

from logo_embed.cli import main

if __name__ == "__main__":
    main(prog_name="logo-embed")
