function find_uv([string]$Path) { if (Test-Filled $Path) { $Path } }

# Takes the program out of its wheel. Other releases are removed.
function keep_uv([string]$Prefix, [string]$Wheel, [string]$Path) {
    Enter-Work $Prefix
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    $unpacked, $archive = "$($Work.Scratch)\uv.exe", [IO.Compression.ZipFile]::OpenRead($Wheel)
    try {
        $entry = $archive.Entries | Where-Object { $_.Name -eq 'uv.exe' } | Select-Object -First 1
        [IO.Compression.ZipFileExtensions]::ExtractToFile($entry, $unpacked)
    } finally { $archive.Dispose() }
    Invoke-Program $unpacked '--version'
    Remove-Entry "$Prefix\.provision\uv"
    Move-Entry $unpacked $Path
}
