@rem Many tests use this as their harmless command.
@for %%f in (%*) do @type nul >> %%f
