$WholeBackups = 2
$OfPackages = '\\(\.provision|bin|conda-meta|DLLs|etc|include|Lib|Library|libs|Menu|Scripts|share|Tools|[^\\]+\.(dll|exe|pdb))$'

function Get-Users([string]$Folder) {
    Get-Process | Where-Object { "$($_.Path)".StartsWith("$Folder\", 'OrdinalIgnoreCase') } | ForEach-Object { $_.Id }
}

function Get-Files([string]$Folder) {
    foreach ($entry in Get-Entries $Folder) {
        if ([IO.File]::Exists($entry)) { $entry } elseif (-not ([IO.File]::GetAttributes($entry) -band [IO.FileAttributes]::ReparsePoint)) { Get-Files $entry }
    }
}

function Get-BackupPath([string]$Environment) { "$(Get-Parent $Environment)\.provision\backups\$(Get-Name $Environment)-$(Get-Stamp)" }

# Moves a directory to the backups of an environment. Older backups then keep only the files that people saved in them.
function Save-Backup([string]$Environment, [string]$Folder) {
    $backup = Get-BackupPath $Environment
    Move-Entry $Folder $backup
    "backup`t$backup"
    $pattern = '\\' + [regex]::Escape((Get-Name $Environment)) + '-\d{8}T\d+Z$'
    $whole = @(@(Get-Entries (Get-Parent $backup)) -match $pattern | Where-Object { Test-Exists "$_\Lib" } | Sort-Object)
    foreach ($older in $whole | Select-Object -First ([Math]::Max(0, $whole.Count - $WholeBackups))) {
        if (([IO.File]::GetAttributes($older) -band [IO.FileAttributes]::ReparsePoint) -or (Get-Users $older)) { continue }
        foreach ($entry in @(Get-Entries $older) -match $OfPackages) { Remove-Leftover $entry }
    }
}

function list_backups([string]$Prefix) {
    foreach ($backup in Get-Entries "$Prefix\envs\.provision\backups") {
        $bytes = [long]0
        foreach ($file in Get-Files $backup) { $bytes += [IO.FileInfo]::new($file).Length }
        "backup`t$bytes`t$backup"
    }
}

# After the prefix come the backups.
function delete_backups([string]$Prefix) {
    Lock-Prefix $Prefix
    foreach ($backup in $args | Where-Object { -not (Get-Users $_) }) {
        Remove-LinkedFolder $backup
        "deleted`t$backup"
    }
}
