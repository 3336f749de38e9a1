from micrograd_net.cli import main

main()
