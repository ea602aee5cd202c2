$0302/2#score#two bytes
\and a second line
$0300#Vies restantes é#
$0308/10#table#
$0320##only a comment
$C000#reset#
