from ropeteam.cli.main import main

main()
