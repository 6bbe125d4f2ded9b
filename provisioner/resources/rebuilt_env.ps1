# An environment cannot be renamed. To rebuild one, the old one is set aside, on the same drive, and the new one is
# built at the final path. The old one is never deleted: it is put back, or kept as a backup.

function Save-Backup([string]$Environment, [string]$Folder) {
    $backup = "$(Get-Parent $Environment)\.provision\backups\$(Get-Name $Environment)-$(Get-Stamp)"
    Move-Entry $Folder $backup
    "backup`t$backup"
}

function Assert-Unused([string]$Environment) {
    $users = @(Get-Process | Where-Object { "$($_.Path)".StartsWith("$Environment\", 'OrdinalIgnoreCase') } | ForEach-Object { $_.Id })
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
    foreach ($mark in Get-Entries "$Environment\.provision" 'made-by-*') { Remove-Entry $mark }
    Remove-Entry "$Environment\.provision\unfinished"
}

# Only an environment that this run made is deleted, since nobody can have come to rely on that.
function restore_environment([string]$Environment, [string]$Run) {
    Enter-Work (Get-Prefix $Environment)
    if (-not (Test-Exists (Get-Aside $Environment))) { return }
    if (Test-Exists $Environment) {
        Assert-Unused $Environment
        if (Test-Exists "$Environment\.provision\made-by-$Run") { Remove-LinkedFolder $Environment } else { Save-Backup $Environment $Environment }
    }
    Move-Entry (Get-Aside $Environment) $Environment
    Remove-Entry "$Environment\.provision\snapshot"
}
