from tachy.cli import main

main(prog_name="tachy")
