def write_classical(f): pass
write_contributed=write_layers=write_classical
