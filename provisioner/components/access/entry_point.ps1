# A file inherits its permissions from the directory that prepare_entry makes.
function entry_mode([string]$Path) { if (Test-Exists $Path) { 'open' } }

function prepare_entry([string]$Path) { New-SharedFolder (Get-Parent $Path) }

function remove_entry([string]$Path) {
    Remove-Entry $Path
    if (-not (Get-Entries (Get-Parent $Path))) { Remove-Leftover (Get-Parent $Path) }
}
