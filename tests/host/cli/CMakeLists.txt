piso_test(cli piso_cli)
