# Signs that replacement patterns, shells, format strings and templates expand. Each is harmless when it is expanded:
# no variable stands as a word of its own, the only command is `echo`, and no program is called `zq`.
- { name: dollar signs, value: 'a$$b c$&zq d$1.e f$HOME.g h${HOME}i' }
- { name: format signs, value: 'a%%b c{{d}}e' }
- { name: commands, value: 'a`echo b`c d$(echo e)f' }
