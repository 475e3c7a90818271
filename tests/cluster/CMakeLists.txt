# Kills, signals, locks and full disks, through the real programs.
