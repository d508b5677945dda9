import sysconfig

CALLS = {"x86_64-linux-gnu": 186}

triplet = sysconfig.get_config_var("MULTIARCH")  # first
print(CALLS[triplet])
