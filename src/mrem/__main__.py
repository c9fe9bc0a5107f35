from mrem.cli import main

main()
