from clinjudge.cli.main import main

main()
