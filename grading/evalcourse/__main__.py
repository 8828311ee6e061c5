from evalcourse.cli import main

main()
