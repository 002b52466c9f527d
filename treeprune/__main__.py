from treeprune.cli import main

main()
