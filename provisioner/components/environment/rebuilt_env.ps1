# An environment cannot be renamed. To rebuild one, the old one is set aside, on the same drive, and the new one is
# built at the final path. The old one is never deleted: it is put back, or kept as a backup.

function Assert-Unused([string]$Environment) {
    $users = @(Get-Users $Environment)
    if ($users) {
        "Running processes use $Environment, and replacing it would break them: $users"
        throw 'Run again when they have ended, or declare the new stack under another env.'
    }
}

# $Run stands for this run.
function Start-Building([string]$Environment, [bool]$Replaces, [string]$Run) {
    if ($Replaces) {
        $aside = Get-Aside $Environment
        # One that is aside already is the last that is known to have worked.
        if (Test-Exists $aside) { Save-Backup $Environment $Environment } else { Move-Entry $Environment $aside }
    }
    if (-not (Test-Exists $Environment)) { Write-Mark "$Environment\.provision\made-by-$Run" }
    Write-Mark "$Environment\.provision\unfinished"
}

function finish_environment([string]$Environment) {
    Enter-Work (Get-Prefix $Environment)
    Remove-Snapshot $Environment
    if (Test-Exists (Get-Aside $Environment)) { Save-Backup $Environment (Get-Aside $Environment) }
    if (Test-Exists "$Environment\.provision\pip-running") {
        # uv compiles bytecode last, so an interrupted install can have every file but lack that.
        $null = Read-Program (Get-Python $Environment) '-m', 'compileall', '-q', "$Environment\Lib\site-packages"
    }
    foreach ($mark in Get-Entries "$Environment\.provision") { if ($mark -match '\\(made|given-up)-by-\w+$') { Remove-Entry $mark } }
    Remove-Entry "$Environment\.provision\unfinished"
}

# Deletes what packages put in the environment, and what its snapshot has too. If people have put more there, that is kept.
function Remove-Changes([string]$Environment) {
    $aside, $backup = (Get-Aside $Environment), (Get-BackupPath $Environment)
    foreach ($entry in @(Get-Entries $Environment) -notmatch $OfPackages) {
        foreach ($file in $(if ([IO.File]::Exists($entry)) { $entry } else { Get-Files $entry })) {
            $path = $file.Substring($Environment.Length)
            if ([IO.File]::GetLastWriteTimeUtc($file) -ne [IO.File]::GetLastWriteTimeUtc("$aside$path")) { Move-Entry $file "$backup$path" }
        }
    }
    if (Test-Exists $backup) { "backup`t$backup" }
    Remove-Environment $Environment
}

# By way of a directory that is not envs\, where what cannot be deleted yet would be taken for an environment.
function Remove-Environment([string]$Environment) {
    $passing = "$(Get-Parent $Environment)\.provision\passing-$(Get-Name $Environment)"
    Remove-LinkedFolder $passing
    Move-Entry $Environment $passing
    Remove-LinkedFolder $passing
}

# Removes the environment if this run made it, since nobody can have come to rely on that, or if it holds nothing.
function Remove-IfNew([string]$Environment, [string]$Run) {
    $marks = @("$Environment\.provision\made-by-$Run", "$Environment\.provision\given-up-by-$Run" | Where-Object { Test-Exists $_ })
    foreach ($mark in $marks) { Remove-Cached (Get-Prefix $Environment) $mark }
    $isEmpty = -not (@(Get-Entries $Environment) -notmatch '\\(\.provision|conda-meta)$') -and -not (Get-Entries "$Environment\conda-meta" '*.json')
    if ($marks -or $isEmpty) { Remove-Environment $Environment }
}

# After a first install that failed.
function discard_environment([string]$Environment, [string]$Run) {
    Lock-Prefix (Get-Prefix $Environment)
    if (-not (Test-Exists $Environment)) { return }
    Assert-Unused $Environment
    Remove-IfNew $Environment $Run
    if (-not (Test-Exists $Environment)) { "discarded`t$Environment" }
}

# $WasAside is not empty if an earlier run set the environment aside, so that people may have used this one.
function restore_environment([string]$Environment, [string]$Run, [string]$WasAside) {
    Lock-Prefix (Get-Prefix $Environment)
    $aside = Get-Aside $Environment
    if (-not (Test-Exists $aside)) { return }
    if (Test-Exists $Environment) {
        Assert-Unused $Environment
        Remove-IfNew $Environment $Run
    }
    if ((Test-Exists $Environment) -and -not $WasAside -and (Test-Exists "$aside\.provision\snapshot")) {
        Remove-Cached (Get-Prefix $Environment) "$aside\.provision\snapshot"
        Remove-Changes $Environment
    }
    if (Test-Exists $Environment) { Save-Backup $Environment $Environment }
    Move-Entry $aside $Environment
    Remove-Entry "$Environment\.provision\snapshot"
}

# Moves the environment to the backups, with any copy that an unfinished apply set aside.
function retire_environment([string]$Environment) {
    Enter-Work (Get-Prefix $Environment)
    Assert-Unused $Environment
    Remove-Snapshot $Environment
    foreach ($folder in (Get-Aside $Environment), $Environment | Where-Object { Test-Exists $_ }) { Save-Backup $Environment $folder }
}
