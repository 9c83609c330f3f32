from playground.cli import main

main(prog_name="chart-playground")
