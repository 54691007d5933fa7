from lexmesh.cli import main

main()
