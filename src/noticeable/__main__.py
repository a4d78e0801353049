from noticeable.cli.app import main

main()
