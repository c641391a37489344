from afaudit.cli import main

main()
