guest_program(landlock landlock/launcher.c)
