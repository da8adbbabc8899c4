guest_program(landlock landlock/launcher.c)
guest_program(nspawn-scope nspawn/scope.c)
