from _poise_command import run

raise SystemExit(run())
