from ngramd.cli.main import main

main(prog_name="ngramd")
